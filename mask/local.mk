libhclrun_a_SOURCES += \
	mask/base64_blocks.c mask/base64_blocks.h \
	mask/encodings.c mask/encodings.h \
	mask/escape_filter.c mask/escape_filter.h \
	mask/lines.c mask/lines.h \
	mask/private_keys.c mask/private_keys.h \
	mask/ranges.c mask/ranges.h \
	mask/secrets.c mask/secrets.h \
	mask/substring_set.c mask/substring_set.h \
	mask/text_index.c mask/text_index.h \
	mask/values.c mask/values.h
