"""Just enough of Luanti's protocol for a new player to join a server and stay."""

import os
import socket
import struct
import threading
from contextlib import contextmanager, suppress

PROTOCOL = 0x4F457403
CONTROL, ORIGINAL, RELIABLE = 0, 1, 3
ACK, SET_PEER_ID, DISCONNECT = 0, 1, 3
INIT, INIT2, CLIENT_READY, FIRST_SRP = 0x02, 0x11, 0x43, 0x50
HELLO, AUTH_ACCEPT = 0x02, 0x03


def text(data):
    return struct.pack(">H", len(data)) + data


class Player:
    def __init__(self, line, name):
        self.line, self.name = line, name
        self.peer, self.numbers, self.answered = 0, [65500] * 3, set()

    def send(self, channel, packet):
        self.line.send(struct.pack(">IHB", PROTOCOL, self.peer, channel) + packet)

    def send_reliably(self, channel, data):
        """Loopback loses nothing, so it is never sent again."""
        self.send(channel, struct.pack(">BHB", RELIABLE, self.numbers[channel], ORIGINAL) + data)
        self.numbers[channel] += 1

    def command(self, number, data):
        self.send_reliably(1, struct.pack(">H", number) + data)

    def knock(self):
        """The server hears this only once it has taken the connection in."""
        if self.peer and HELLO not in self.answered:
            versions = struct.pack(">BHBHHH", ORIGINAL, INIT, 29, 0, 37, 41)
            self.send(1, versions + text(self.name.encode()))

    def receive(self, datagram):
        channel, packet = datagram[6], datagram[7:]
        acknowledgement = None
        if packet[0] == RELIABLE:
            acknowledgement, packet = bytes([CONTROL, ACK]) + packet[1:3], packet[3:]
        if packet[:2] == bytes([CONTROL, SET_PEER_ID]) and not self.peer:
            self.peer = int.from_bytes(packet[2:4])
        if acknowledgement:
            self.send(channel, acknowledgement)
        if packet[0] == ORIGINAL and (number := int.from_bytes(packet[1:3])) not in self.answered:
            self.answered.add(number)
            if number == HELLO:  # a new account, whose password is never used
                self.command(FIRST_SRP, text(os.urandom(16)) + text(os.urandom(256)) + b"\0")
            elif number == AUTH_ACCEPT:
                self.command(INIT2, text(b"en"))
                self.command(CLIENT_READY, bytes([5, 6, 1, 0]) + text(b"5.6.1") + b"\0\6")


@contextmanager
def playing(port, name):
    with socket.socket(type=socket.SOCK_DGRAM) as line:
        line.connect(("127.0.0.1", port))
        line.settimeout(0.1)
        player, over = Player(line, name), threading.Event()

        def listen():
            while not over.is_set():
                with suppress(OSError):
                    player.knock()
                    player.receive(line.recv(2048))

        player.send_reliably(0, b"\0\0")
        thread = threading.Thread(target=listen)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()
            with suppress(OSError):
                player.send(0, bytes([CONTROL, DISCONNECT]))
