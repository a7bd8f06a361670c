#!/usr/bin/python3
"""suite.py [TEST...]: what the tests of an ordinary project do."""
import asyncio
import http.server
import multiprocessing
import os
import pty
import socket
import subprocess
import sys
import threading
import unittest
import urllib.request
from multiprocessing import shared_memory
from multiprocessing.pool import ThreadPool


class Ordinary(unittest.TestCase):
    def test_a_web_server(self) -> None:
        handler = http.server.SimpleHTTPRequestHandler
        with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.handle_request).start()
            with urllib.request.urlopen(f"http://localhost:{server.server_port}/") as answer:
                self.assertIn(b"Directory listing", answer.read())

    def test_a_server_of_both_families(self) -> None:
        with socket.create_server(("", 0), family=socket.AF_INET6, dualstack_ipv6=True) as server:
            for address in "127.0.0.1", "::1", "127.0.0.2", "0.0.0.0":
                with socket.create_connection((address, server.getsockname()[1])) as client:
                    with server.accept()[0] as accepted:
                        accepted.sendall(b"hello")
                    self.assertEqual(client.makefile("rb").read(), b"hello")

    def test_a_closed_port(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as server:
            port = server.getsockname()[1]
            self.assertRaises(ConnectionRefusedError, socket.create_connection, ("::1", port))
        self.assertRaises(ConnectionRefusedError, socket.create_connection, ("127.0.0.1", port))

    def test_a_free_port(self) -> None:
        with socket.socket() as first:
            first.bind(("127.0.0.1", 0))
            place = first.getsockname()
        with socket.socket() as server:
            server.bind(place)
            server.listen()
            socket.create_connection(place, source_address=("127.0.0.3", 0)).close()
            accepted, peer = server.accept()
            accepted.close()
            self.assertEqual(peer[0], "127.0.0.3")

    def test_more_clients_than_the_backlog(self) -> None:
        with socket.create_server(("127.0.0.1", 0), backlog=1) as server:
            with ThreadPool(3) as pool:
                clients = pool.map_async(socket.create_connection, [server.getsockname()] * 3)
                clients.wait(0.2)
                for _ in range(3):
                    server.accept()[0].close()
                for client in clients.get():
                    with client:
                        self.assertEqual(client.recv(1), b"")

    def test_an_event_loop(self) -> None:
        async def send(_: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            writer.write(bytes(1 << 22))
            writer.close()

        async def fetch() -> int:
            async with await asyncio.start_server(send, "127.0.0.1") as server:
                reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
                size = len(await reader.read())
                writer.close()
                return size

        self.assertEqual(asyncio.run(fetch()), 1 << 22)

    def test_a_pool(self) -> None:
        for method in "fork", "spawn":
            with multiprocessing.get_context(method).Pool(2) as pool:
                self.assertEqual(pool.map(abs, [-1, -2]), [1, 2])

    def test_shared_memory(self) -> None:
        made = shared_memory.SharedMemory(create=True, size=1)
        made.buf[0] = 42
        opened = shared_memory.SharedMemory(made.name)
        self.assertEqual(opened.buf[0], 42)
        made.unlink()
        self.assertRaises(FileNotFoundError, shared_memory.SharedMemory, made.name)
        self.assertEqual(multiprocessing.Value("i", 7).get_obj().value, 7)

    def test_a_terminal(self) -> None:
        master, slave = pty.openpty()
        subprocess.run(["sh", "-c", "stty -opost; echo hello >$(tty)"], stdin=slave, check=True)
        self.assertEqual(os.read(master, 9), b"hello\n")
        subprocess.run(["script", "-qec", "test -t 0 </dev/tty", "/dev/null"],
                       stdin=subprocess.DEVNULL, check=True)

    def test_nodes_interfaces(self) -> None:
        script = "os.networkInterfaces().lo[0].address"
        self.assertEqual(subprocess.check_output(["node", "-p", script]), b"127.0.0.1\n")


if __name__ == "__main__":
    unittest.main(argv=sys.argv)
