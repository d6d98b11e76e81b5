"""An SSH server for the suites that are written in Python."""

import ctypes
import getpass
import os
import shutil
import socket
import subprocess
import sys
import threading

PR_SET_CHILD_SUBREAPER = 36


class Server:
    """OpenSSH on loopback, started for each connection as inetd would, so that all it runs can be waited for."""

    def __init__(self, folder, more_config=""):
        for key in ("host_key", "client_key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        (folder / "config").write_text(
            f"HostKey {folder}/host_key\nAuthorizedKeysFile {folder}/client_key.pub\nSetEnv HOME={folder}\n"
            "StrictModes no\nUsePAM no\nPasswordAuthentication no\nPermitUserRC no\n" + more_config
        )
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        sshd = shutil.which("sshd", path=os.environ["PATH"] + ":/usr/sbin") or sys.exit("sshd is not installed")
        self.command = [sshd, "-i", "-q", "-f", str(folder / "config")]
        self.key = folder / "client_key"
        self.listener = socket.create_server(("127.0.0.1", 0))
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        while True:
            with self.listener.accept()[0] as client:
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                streams = [(os.POSIX_SPAWN_DUP2, client.fileno(), fd) for fd in (0, 1)]
                os.posix_spawn(self.command[0], self.command, {}, file_actions=streams)

    def connection(self, remote):
        return f"""connection {{
            host             = "127.0.0.1"
            port             = {self.listener.getsockname()[1]}
            user             = "{getpass.getuser()}"
            private_key_file = "{self.key}"
            script_path      = "{remote}/run-%RAND%.sh"
        }}"""


def wait_for_orphans():
    try:
        while True:
            os.wait()
    except ChildProcessError:
        pass


def adopt_orphans():
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        sys.exit("cannot wait for orphaned commands")
