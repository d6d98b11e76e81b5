libhclrun_a_SOURCES += \
	schema/arguments.c schema/arguments.h \
	schema/catalog.c schema/catalog.h \
	schema/checks.c schema/checks.h \
	schema/objects.c schema/objects.h \
	schema/path.c schema/path.h \
	schema/provider_schema.h \
	schema/facts.c schema/facts.h \
	schema/resource_type.c schema/resource_type.h \
	schema/schema.c schema/schema.h
