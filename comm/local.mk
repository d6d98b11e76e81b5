libhclrun_a_SOURCES += \
	comm/agent.c comm/agent.h \
	comm/authenticate.c \
	comm/chain.c comm/chain.h \
	comm/channel.c comm/channel.h \
	comm/connect.c comm/connect.h \
	comm/error.c comm/error.h \
	comm/host_certificate.c comm/host_certificate.h \
	comm/job.h \
	comm/known_hosts.c comm/known_hosts.h \
	comm/known_hosts_file.c comm/known_hosts_file.h \
	comm/lane.c \
	comm/link.c comm/link.h \
	comm/local_tree.c comm/local_tree.h \
	comm/login.c comm/login.h \
	comm/pace.c comm/pace.h \
	comm/pool.c comm/pool.h \
	comm/posix.c comm/posix.h \
	comm/posix_command.c \
	comm/posix_download.c \
	comm/posix_upload.c \
	comm/process.c comm/process.h \
	comm/proxy.c comm/proxy.h \
	comm/runner.c comm/runner.h \
	comm/script.c comm/script.h \
	comm/sftp.c comm/sftp.h \
	comm/sftp_client.c comm/sftp_client.h \
	comm/sftp_download.c \
	comm/sftp_files.c comm/sftp_files.h \
	comm/sftp_upload.c \
	comm/shell.c comm/shell.h \
	comm/shell_start.c \
	comm/sink.c comm/sink.h \
	comm/ssh_config.c comm/ssh_config.h \
	comm/target.c comm/target.h \
	comm/thread.c comm/thread.h \
	comm/transport.c comm/transport.h \
	comm/windows.c comm/windows.h \
	comm/windows_batch.c \
	comm/windows_powershell.c \
	comm/windows_script.h \
	comm/worker.h

check_PROGRAMS += tests/unit/comm_test
tests_unit_comm_test_LDADD = $(TEST_LIBS)

# The scripts that run on hosts become C strings, less their comments and indents.
embedded_shell = comm/remote.inc comm/supervise.inc
BUILT_SOURCES += $(embedded_shell)
CLEANFILES += $(embedded_shell)
EXTRA_DIST += comm/remote.sh comm/supervise.sh
comm/shell_start.$(OBJEXT): $(embedded_shell)

.sh.inc:
	$(AM_V_GEN)$(MKDIR_P) comm && \
	sed -e 's/^ *//' -e '/^\#/d' -e '/^$$/d' -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' $< >$@

check_PROGRAMS += tests/unit/known_hosts_test tests/unit/windows_test
tests_unit_known_hosts_test_LDADD = $(TEST_LIBS)
tests_unit_windows_test_LDADD = $(TEST_LIBS)
