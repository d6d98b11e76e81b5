libhclrun_a_SOURCES += \
	base/base64.c base/base64.h \
	comm/host_certificate.c comm/host_certificate.h \
	comm/known_hosts.c comm/known_hosts.h \
	comm/known_hosts_file.c comm/known_hosts_file.h \
	comm/sftp.c comm/sftp.h \
	comm/sftp_client.c comm/sftp_client.h \
	comm/sftp_download.c \
	comm/sftp_files.c comm/sftp_files.h \
	comm/sftp_upload.c \
	comm/ssh_config.c comm/ssh_config.h \
	comm/windows.c comm/windows.h \
	comm/windows_batch.c \
	comm/windows_powershell.c \
	comm/windows_script.h \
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
	keys/wire.c keys/wire.h

check_PROGRAMS += tests/unit/keys_test tests/unit/known_hosts_test tests/unit/windows_test
tests_unit_keys_test_SOURCES = tests/unit/keys_test.c tests/unit/scratch.h
tests_unit_keys_test_LDADD = $(TEST_LIBS)
tests_unit_known_hosts_test_LDADD = $(TEST_LIBS)
tests_unit_windows_test_LDADD = $(TEST_LIBS)
