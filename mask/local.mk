libhclrun_a_SOURCES += \
	mask/encodings.c mask/encodings.h \
	mask/escape_filter.c mask/escape_filter.h \
	mask/lines.c mask/lines.h \
	mask/secrets.c mask/secrets.h \
	mask/substring_set.c mask/substring_set.h
