libhclrun_a_SOURCES += \
	engine/ad_hoc.c engine/ad_hoc.h \
	engine/catalog.c engine/catalog.h \
	engine/dependencies.c engine/dependencies.h \
	engine/destroy_blocks.c engine/destroy_blocks.h \
	engine/destroy_order.c \
	engine/ephemeral.c engine/ephemeral.h \
	engine/fresh_scope.c engine/fresh_scope.h \
	engine/provider_settings.c engine/provider_settings.h \
	engine/executor.c engine/executor.h \
	engine/graph.c engine/graph.h \
	engine/host_limit.c engine/host_limit.h \
	engine/import.c engine/import.h \
	engine/module_tree.c engine/module_tree.h \
	engine/moves.c engine/moves.h \
	engine/proposal.c engine/proposal.h \
	engine/recorded_scope.c engine/recorded_scope.h \
	engine/rollouts.c engine/rollouts.h \
	engine/run.h \
	engine/schedule.c engine/schedule.h \
	engine/targeting.c engine/targeting.h \
	engine/apply/apply.c engine/apply/apply.h \
	engine/apply/destroy.c \
	engine/apply/internal.h \
	engine/apply/make.c \
	engine/apply/turns.c engine/apply/turns.h \
	engine/apply/work.c engine/apply/work.h \
	engine/destroy_values/check.c \
	engine/destroy_values/definition.c \
	engine/destroy_values/destroy_values.h \
	engine/destroy_values/file_reads.c \
	engine/destroy_values/file_value.c \
	engine/destroy_values/internal.h \
	engine/destroy_values/old_files.c \
	engine/destroy_values/operands.c \
	engine/destroy_values/origins.c \
	engine/destroy_values/parts.c \
	engine/destroy_values/passwords.c \
	engine/destroy_values/recall.c \
	engine/destroy_values/record.c \
	engine/plan/candidate.c engine/plan/candidate.h \
	engine/plan/checks.c \
	engine/plan/destruction.c \
	engine/plan/data.c \
	engine/plan/external.c \
	engine/plan/import.c \
	engine/plan/instance.c \
	engine/plan/internal.h \
	engine/plan/limit.c engine/plan/limit.h \
	engine/plan/limit_needs.c \
	engine/plan/managed.c \
	engine/plan/planner.c engine/plan/planner.h \
	engine/plan/refresh.c \
	engine/plan/prefetch.c \
	engine/plan/reach.c engine/plan/reach.h \
	engine/plan/removal.c \
	engine/plan/rollouts.c \
	engine/plan/selection.c engine/plan/selection.h \
	engine/plan/triggers.c \
	engine/plan/walk.c
