libhclrun_a_SOURCES += \
	steps/attempt.c steps/attempt.h \
	steps/binding.c steps/binding.h \
	steps/capture.c steps/capture.h \
	steps/context.h \
	steps/debts.c steps/debts.h \
	steps/describe.c steps/describe.h \
	steps/digest_upgrade.c steps/digest_upgrade.h \
	steps/ensure_step.c steps/ensure_step.h \
	steps/evaluate.c steps/evaluate.h \
	steps/facts_query.c steps/facts_query.h \
	steps/items.c \
	steps/machine.c steps/machine.h \
	steps/omitted_files.c steps/omitted_files.h \
	steps/pairing.c steps/pairing.h \
	steps/pending_writes.c steps/pending_writes.h \
	steps/record_edit.c steps/record_edit.h \
	steps/records.c steps/records.h \
	steps/step.c steps/step.h \
	steps/steps.c steps/steps.h \
	steps/transfers.c steps/transfers.h \
	steps/variable_files.c steps/variable_files.h \
	steps/apply/agenda.c \
	steps/apply/converge.c \
	steps/apply/edit_turns.c steps/apply/edit_turns.h \
	steps/apply/facts.c \
	steps/apply/outcome.c steps/apply/outcome.h \
	steps/apply/sequence.c steps/apply/sequence.h \
	steps/connection/connection.c steps/connection/connection.h \
	steps/connection/connector.h \
	steps/connection/identities.c steps/connection/identities.h \
	steps/connection/keyring.c steps/connection/keyring.h \
	steps/connection/target.c steps/connection/target.h \
	steps/digests/digest.c steps/digests/digest.h \
	steps/digests/source_hash.c steps/digests/source_hash.h \
	steps/ensure/edit.c steps/ensure/edit.h \
	steps/ensure/ensure.c steps/ensure/ensure.h \
	steps/ensure/files.c steps/ensure/files.h \
	steps/ensure/footprint.c steps/ensure/footprint.h \
	steps/ensure/host_path.c steps/ensure/host_path.h \
	steps/ensure/line_buffer.c steps/ensure/line_buffer.h \
	steps/ensure/probe.h \
	steps/ensure/required_parts.c steps/ensure/required_parts.h \
	steps/ensure/survey.c steps/ensure/survey.h \
	steps/ensure/types/archive.c \
	steps/ensure/types/block.c \
	steps/ensure/types/command.c \
	steps/ensure/types/directory.c \
	steps/ensure/types/file.c \
	steps/ensure/types/group.c \
	steps/ensure/types/line.c \
	steps/ensure/types/link.c \
	steps/ensure/types/package.c \
	steps/ensure/types/service.c \
	steps/ensure/types/system_names.c steps/ensure/types/system_names.h \
	steps/ensure/types/types.c steps/ensure/types/types.h \
	steps/ensure/types/user.c \
	steps/facts/facts.c steps/facts/facts.h \
	steps/plan/changed_arguments.c \
	steps/plan/drift.c steps/plan/drift.h \
	steps/plan/due.c steps/plan/due.h \
	steps/plan/facts.c \
	steps/plan/host_changes.c steps/plan/host_changes.h \
	steps/plan/look.c steps/plan/look.h \
	steps/plan/old_host.c \
	steps/plan/plan.c \
	steps/plan/privacy.c steps/plan/privacy.h \
	steps/fleet/ad_hoc.c steps/fleet/ad_hoc.h \
	steps/fleet/hosts.c steps/fleet/hosts.h \
	steps/fleet/logins.c steps/fleet/logins.h \
	steps/types/local_exec.c \
	steps/types/provisioners.h \
	steps/types/reboot.c \
	steps/types/remote_exec.c \
	steps/types/step_type.c steps/types/step_type.h \
	steps/types/transfer.c

# See comm/local.mk.
ensure_shell = \
	steps/ensure/files.inc \
	steps/ensure/host_path.inc \
	steps/ensure/types/account.inc \
	steps/ensure/types/archive.inc \
	steps/ensure/types/directory.inc \
	steps/ensure/types/link.inc \
	steps/ensure/types/package.inc \
	steps/ensure/types/service.inc \
	steps/facts/facts.inc \
	steps/facts/system.inc
BUILT_SOURCES += $(ensure_shell)
CLEANFILES += $(ensure_shell)
EXTRA_DIST += $(ensure_shell:.inc=.sh)
