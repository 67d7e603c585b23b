"""Plays one end of a control socket that a test has made, and prints how the other end took it.

    hello ADDRESS               greeted, dropped or unreachable
    describe ADDRESS [OPTION]   answered or dropped
    silent ADDRESS COMMAND...   runs the command while some connections say nothing, or half of it
    listen ADDRESS RELEASE      answers one client's hello, and counts what that sent
"""

import os
import socket
import struct
import subprocess
import sys

HELLO = struct.Struct("Q48sQQ")
REQUEST = struct.Struct("QQI4x80x")
DESCRIBE = 3


def connect(address):
    connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    connection.settimeout(60)
    connection.connect("\0" + address)
    return connection


def exchange(connection, message):
    try:
        connection.send(message)
        return connection.recv(4096)
    except ConnectionError:
        return b""


def greet(connection, release=b"none"):
    answer = exchange(connection, HELLO.pack(0, release, 1, 0))
    return HELLO.unpack(answer)[1:3] if answer else None


def hello(address):
    try:
        print("greeted" if greet(connect(address)) else "dropped")
    except (ConnectionRefusedError, PermissionError):
        print("unreachable")


def describe(address, option=None, value=None):
    release = value.encode() if value else greet(connect(address))[0]
    connection = connect(address)
    challenge = greet(connection, release)[1]
    if option == "--from-child" and (child := os.fork()):
        os.waitpid(child, 0)
        return
    request = REQUEST.pack(0, challenge ^ (option == "--guess"), DESCRIBE)
    print("answered" if exchange(connection, request) else "dropped")


def silent(address, *command):
    release = greet(connect(address))[0]
    held = [connect(address) for _ in range(50)]
    for connection in held[::2]:
        greet(connection, release)
    sys.exit(subprocess.run(command, timeout=60, check=False).returncode)


def listen(address, release):
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.settimeout(60)
    listener.bind("\0" + address)
    listener.listen()
    print("listening", flush=True)
    connection = listener.accept()[0]
    first = connection.recv(4096)
    if first:
        exchange(connection, HELLO.pack(0, release.encode(), 1, HELLO.unpack(first)[2]))
    print(len(first), "bytes")


ROLES = {"hello": hello, "describe": describe, "silent": silent, "listen": listen}
ROLES[sys.argv[1]](*sys.argv[2:])
