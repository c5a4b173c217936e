"""Runs a command whose distcc jobs have to go to a private server on loopback."""

import os
import socket
import subprocess
import sys
import threading

SERVER = ["distccd", "--inetd", "--log-stderr", "--log-level=info"]


def serve(listener: socket.socket) -> None:
    while True:
        try:
            connection, _ = listener.accept()
        except OSError:
            return
        with connection, open("distccd.log", "ab") as log:
            subprocess.run(
                SERVER,
                stdin=connection.fileno(),
                stdout=connection.fileno(),
                stderr=log,
            )


def main() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = threading.Thread(target=serve, args=[listener])
        server.start()
        variables = {
            "DISTCC_DIR": os.getcwd(),
            "DISTCC_FALLBACK": "0",
            "DISTCC_HOSTS": f"127.0.0.1:{listener.getsockname()[1]}",
        }
        status = subprocess.run(sys.argv[1:], env=os.environ | variables).returncode
        listener.shutdown(socket.SHUT_RDWR)
        server.join()
    return status


if __name__ == "__main__":
    sys.exit(main())
