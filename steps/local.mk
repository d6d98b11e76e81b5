libhclrun_a_SOURCES += \
	steps/apply/agenda.c \
	steps/attempt.c steps/attempt.h \
	steps/binding.c steps/binding.h \
	steps/capture.c steps/capture.h \
	steps/context.h \
	steps/describe.c steps/describe.h \
	steps/digests/digest.c steps/digests/digest.h \
	steps/digest_upgrade.c steps/digest_upgrade.h \
	steps/plan/due.c steps/plan/due.h \
	steps/evaluate.c steps/evaluate.h \
	steps/items.c \
	steps/machine.c steps/machine.h \
	steps/apply/outcome.c steps/apply/outcome.h \
	steps/omitted.c steps/omitted.h \
	steps/pairing.c steps/pairing.h \
	steps/pending_writes.c steps/pending_writes.h \
	steps/plan/plan.c \
	steps/record_edit.c steps/record_edit.h \
	steps/records.c steps/records.h \
	steps/apply/sequence.c steps/apply/sequence.h \
	steps/digests/source_hash.c steps/digests/source_hash.h \
	steps/step.c steps/step.h \
	steps/steps.c steps/steps.h \
	steps/transfers.c steps/transfers.h \
	steps/connection/connection.c steps/connection/connection.h \
	steps/connection/connector.h \
	steps/connection/identities.c steps/connection/identities.h \
	steps/connection/keyring.c steps/connection/keyring.h \
	steps/connection/target.c steps/connection/target.h \
	steps/types/local_exec.c \
	steps/types/step_type.c steps/types/step_type.h \
	steps/types/provisioners.h \
	steps/types/reboot.c \
	steps/types/remote_exec.c \
	steps/types/transfer.c
