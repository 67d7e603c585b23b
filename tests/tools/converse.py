"""Plays a user at a real terminal, by the steps on standard input. Prints all that was shown.

The shell is dash: it has job control, but leaves the terminal's modes as a job left them.

    line TEXT     types TEXT and Enter
    keys TEXT     types TEXT, with Python's escapes
    see TEXT      waits until TEXT, with Python's escapes, is shown after what was last seen
    until SCRIPT  waits until a line of shell succeeds
    raw, cooked   waits until the terminal is raw, or has the very modes that it began with
    resize ROWS COLUMNS
    close         hangs up
"""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import sys
import termios
import time

PATIENCE = int(os.environ.get("PINWRAP_PATIENCE", "60"))


def unescape(text):
    return text.encode().decode("unicode_escape").encode("latin-1")


class User:
    def __init__(self):
        self.shell, self.master = pty.fork()
        if self.shell == 0:
            for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGPIPE:
                signal.signal(number, signal.SIG_DFL)
            os.closerange(3, 256)
            os.execvpe("dash", ["dash", "-i"], {**os.environ, "PS1": "prompt> ", "TERM": "xterm"})
        self.modes = termios.tcgetattr(self.master)
        self.shown = b""
        self.seen = 0

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError
            if select.select([self.master] if self.master else [], [], [], 0.01)[0]:
                self.shown += os.read(self.master, 65536)

    def line(self, text):
        os.write(self.master, text.encode() + b"\r")

    def keys(self, text):
        os.write(self.master, unescape(text))

    def see(self, text):
        wanted = unescape(text)
        self.wait(lambda: wanted in self.shown[self.seen :])
        self.seen = self.shown.index(wanted, self.seen) + len(wanted)

    def until(self, script):
        self.wait(lambda: subprocess.call(script, shell=True, stdin=subprocess.DEVNULL) == 0)

    def raw(self, _):
        self.wait(lambda: not termios.tcgetattr(self.master)[3] & termios.ISIG)

    def cooked(self, _):
        self.wait(lambda: termios.tcgetattr(self.master) == self.modes)

    def resize(self, size):
        rows, columns = map(int, size.split())
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def close(self, _=None):
        if self.master:
            os.close(self.master)
        self.master = None


def main():
    steps = [line.strip() for line in sys.stdin if line.strip()]
    user = User()
    try:
        for step in ["see prompt> ", *steps]:
            verb, _, text = step.partition(" ")
            getattr(user, verb)(text)
    except (TimeoutError, OSError) as error:
        sys.exit(f"{error!r} at the step: {step}")
    finally:
        sys.stdout.buffer.write(user.shown)
        user.close()
        os.waitpid(user.shell, 0)


main()
