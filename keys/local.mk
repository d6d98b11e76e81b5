libhclrun_a_SOURCES += \
	keys/argon2_kdf.c keys/argon2_kdf.h \
	keys/armor.c keys/armor.h \
	keys/bcrypt_pbkdf.c keys/bcrypt_pbkdf.h \
	keys/certificate.c keys/certificate.h \
	keys/error.c keys/error.h \
	keys/formats.c keys/formats.h \
	keys/openssh_key.c \
	keys/parts.c keys/parts.h \
	keys/pem_key.c \
	keys/private_key.c keys/private_key.h \
	keys/public_key.c keys/public_key.h \
	keys/public_text.c \
	keys/putty_key.c \
	keys/signature.c \
	keys/wire.c keys/wire.h
