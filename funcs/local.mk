libhclrun_a_SOURCES += \
	funcs/builtin.h \
	funcs/call.c \
	funcs/conversion.c \
	funcs/crypto.c \
	funcs/csv.c \
	funcs/data.c \
	funcs/disk.c funcs/disk.h \
	funcs/encoding.c \
	funcs/file.c \
	funcs/fileset.c \
	funcs/format.c \
	funcs/function.h \
	funcs/host.h \
	funcs/list.c \
	funcs/map.c \
	funcs/matcher.c funcs/matcher.h \
	funcs/network.c \
	funcs/number.c \
	funcs/path.c funcs/path.h \
	funcs/regex_syntax.c funcs/regex_syntax.h \
	funcs/replace.c \
	funcs/scan.h \
	funcs/search.c \
	funcs/set.c \
	funcs/string.c \
	funcs/table.c \
	funcs/time.c \
	funcs/timestamp.c funcs/timestamp.h \
	funcs/yaml_decode.c \
	funcs/yaml_encode.c
