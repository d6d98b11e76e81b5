libhclrun_a_SOURCES += \
	comm/dispatch.c comm/dispatch.h \
	comm/job/chain.c comm/job/chain.h \
	comm/job/error.c comm/job/error.h \
	comm/job/gates.c comm/job/gates.h \
	comm/job/job.h \
	comm/job/target.c comm/job/target.h \
	comm/local/download_claims.c comm/local/download_claims.h \
	comm/local/download_writer.c comm/local/download_writer.h \
	comm/local/process.c comm/local/process.h \
	comm/local/transfer.c comm/local/transfer.h \
	comm/local/upload_file.c \
	comm/local/upload_tree.c comm/local/upload_tree.h \
	comm/posix/call.c \
	comm/posix/command.c \
	comm/posix/download.c \
	comm/posix/inquiry.c comm/posix/inquiry.h \
	comm/posix/listing.c comm/posix/listing.h \
	comm/posix/posix.c comm/posix/posix.h \
	comm/posix/remote_tree.c comm/posix/remote_tree.h \
	comm/posix/reboot.c \
	comm/posix/script.c comm/posix/script.h \
	comm/posix/shell.c comm/posix/shell.h \
	comm/posix/shell_batch.c \
	comm/posix/shell_start.c \
	comm/posix/shell_stop.c \
	comm/posix/upload.c \
	comm/sftp/batch.c comm/sftp/batch.h \
	comm/sftp/client.c comm/sftp/client.h \
	comm/sftp/download.c \
	comm/sftp/files.c comm/sftp/files.h \
	comm/sftp/overwrite.c \
	comm/sftp/sftp.c comm/sftp/sftp.h \
	comm/sftp/upload.c \
	comm/ssh/channel.c comm/ssh/channel.h \
	comm/ssh/connect.c comm/ssh/connect.h \
	comm/ssh/lease.c comm/ssh/lease.h \
	comm/ssh/login_retry.c comm/ssh/login_retry.h \
	comm/ssh/pool.c comm/ssh/pool.h \
	comm/ssh/config/ssh_config.c comm/ssh/config/ssh_config.h \
	comm/ssh/config/system_config.c comm/ssh/config/system_config.h \
	comm/ssh/config/tokens.c comm/ssh/config/tokens.h \
	comm/ssh/host_keys/host_certificate.c comm/ssh/host_keys/host_certificate.h \
	comm/ssh/host_keys/known_hosts.c comm/ssh/host_keys/known_hosts.h \
	comm/ssh/host_keys/known_hosts_command.c comm/ssh/host_keys/known_hosts_command.h \
	comm/ssh/host_keys/known_hosts_file.c comm/ssh/host_keys/known_hosts_file.h \
	comm/ssh/host_keys/revoked_keys.c comm/ssh/host_keys/revoked_keys.h \
	comm/ssh/login/agent.c comm/ssh/login/agent.h \
	comm/ssh/login/agent_offers.c comm/ssh/login/agent_offers.h \
	comm/ssh/login/authenticate.c comm/ssh/login/authenticate.h \
	comm/ssh/login/key_offer.c comm/ssh/login/key_offer.h \
	comm/ssh/login/login.c comm/ssh/login/login.h \
	comm/ssh/login/server_limits.c comm/ssh/login/server_limits.h \
	comm/ssh/mux/channel_request.h \
	comm/ssh/mux/mux.c comm/ssh/mux/mux.h \
	comm/ssh/mux/mux_channel.c comm/ssh/mux/mux_channel.h \
	comm/ssh/mux/mux_state.h \
	comm/ssh/mux/pacing.c comm/ssh/mux/pacing.h \
	comm/ssh/transport/proxy.c comm/ssh/transport/proxy.h \
	comm/ssh/transport/transport.c comm/ssh/transport/transport.h \
	comm/windows/batch.c \
	comm/windows/execute.c comm/windows/execute.h \
	comm/windows/powershell.c \
	comm/windows/script.h \
	comm/windows/windows.c comm/windows/windows.h

# The scripts that run on hosts become C strings, less their comments and indents.
embedded_shell = comm/posix/files.inc comm/posix/put_in_place.inc comm/posix/remote.inc \
	comm/posix/supervise.inc comm/posix/inquiry.inc comm/posix/tools.inc
BUILT_SOURCES += $(embedded_shell)
CLEANFILES += $(embedded_shell)
EXTRA_DIST += $(embedded_shell:.inc=.sh)
comm/posix/shell_start.$(OBJEXT) comm/posix/inquiry.$(OBJEXT): $(embedded_shell)

.sh.inc:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	sed -e 's/^ *//' -e '/^\#/d' -e '/^$$/d' -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' $< >$@
