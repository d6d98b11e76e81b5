libhclrun_a_SOURCES += \
	comm/dispatch.c comm/dispatch.h \
	comm/job/chain.c comm/job/chain.h \
	comm/job/error.c comm/job/error.h \
	comm/job/job.h \
	comm/job/target.c comm/job/target.h \
	comm/local/download_writer.c comm/local/download_writer.h \
	comm/local/process.c comm/local/process.h \
	comm/local/upload_tree.c comm/local/upload_tree.h \
	comm/posix/command.c \
	comm/posix/download.c \
	comm/posix/posix.c comm/posix/posix.h \
	comm/posix/script.c comm/posix/script.h \
	comm/posix/shell.c comm/posix/shell.h \
	comm/posix/shell_start.c \
	comm/posix/shell_stop.c \
	comm/posix/upload.c \
	comm/sftp/client.c comm/sftp/client.h \
	comm/sftp/download.c \
	comm/sftp/files.c comm/sftp/files.h \
	comm/sftp/sftp.c comm/sftp/sftp.h \
	comm/sftp/upload.c \
	comm/ssh/agent.c comm/ssh/agent.h \
	comm/ssh/agent_offers.c comm/ssh/agent_offers.h \
	comm/ssh/authenticate.c comm/ssh/authenticate.h \
	comm/ssh/channel.c comm/ssh/channel.h \
	comm/ssh/channel_request.h \
	comm/ssh/connect.c comm/ssh/connect.h \
	comm/ssh/host_certificate.c comm/ssh/host_certificate.h \
	comm/ssh/key_offer.c comm/ssh/key_offer.h \
	comm/ssh/known_hosts.c comm/ssh/known_hosts.h \
	comm/ssh/known_hosts_file.c comm/ssh/known_hosts_file.h \
	comm/ssh/lease.c comm/ssh/lease.h \
	comm/ssh/login.c comm/ssh/login.h \
	comm/ssh/mux.c comm/ssh/mux.h \
	comm/ssh/mux_channel.c comm/ssh/mux_channel.h \
	comm/ssh/mux_state.h \
	comm/ssh/pacing.c comm/ssh/pacing.h \
	comm/ssh/pool.c comm/ssh/pool.h \
	comm/ssh/proxy.c comm/ssh/proxy.h \
	comm/ssh/server_limits.c comm/ssh/server_limits.h \
	comm/ssh/ssh_config.c comm/ssh/ssh_config.h \
	comm/ssh/transport.c comm/ssh/transport.h \
	comm/windows/batch.c \
	comm/windows/execute.c comm/windows/execute.h \
	comm/windows/powershell.c \
	comm/windows/script.h \
	comm/windows/windows.c comm/windows/windows.h

# The scripts that run on hosts become C strings, less their comments and indents.
embedded_shell = comm/posix/files.inc comm/posix/remote.inc comm/posix/supervise.inc
BUILT_SOURCES += $(embedded_shell)
CLEANFILES += $(embedded_shell)
EXTRA_DIST += comm/posix/files.sh comm/posix/remote.sh comm/posix/supervise.sh
comm/posix/shell_start.$(OBJEXT): $(embedded_shell)

.sh.inc:
	$(AM_V_GEN)$(MKDIR_P) comm/posix && \
	sed -e 's/^ *//' -e '/^\#/d' -e '/^$$/d' -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' $< >$@
