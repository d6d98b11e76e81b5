libhclrun_a_SOURCES += \
	funcs/builtin.h \
	funcs/call.c \
	funcs/conversion.c \
	funcs/crypto.c \
	funcs/csv.c \
	funcs/data_formats.c \
	funcs/disk.c funcs/disk.h \
	funcs/encoding.c \
	funcs/file.c \
	funcs/file_reads.c funcs/file_reads.h \
	funcs/fileset.c \
	funcs/format.c \
	funcs/function.h \
	funcs/host.h \
	funcs/inventory/connection.c \
	funcs/inventory/document.c funcs/inventory/document.h \
	funcs/inventory/files.c \
	funcs/inventory/host_pattern.c \
	funcs/inventory/ini.c \
	funcs/inventory/inventory.h \
	funcs/inventory/model.c \
	funcs/inventory/python_literal.c \
	funcs/inventory/result.c \
	funcs/inventory/scalar.c funcs/inventory/scalar.h \
	funcs/inventory/words.c \
	funcs/inventory/yaml.c \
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
