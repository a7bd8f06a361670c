"""A client of `fortify serve`. Any number of threads may share one."""
import base64
import json
import subprocess
import threading
from typing import Any, Callable, Optional


class Failure(Exception):
    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(error["message"])
        self.kind: str = error["data"]["kind"]
        self.remedy: str = error["data"]["remedy"]


def output_of(result: dict[str, Any], key: str) -> bytes:
    """The bytes of "stdout" or "stderr" in a result, or in a piece of output."""
    text: str = result.get(key, "")
    return text.encode() or base64.b64decode(result.get(key + "_base64", ""))


class Fortify:
    def __init__(self, *options: str, program: str = "fortify") -> None:
        self.server = subprocess.Popen([program, "serve", *options],
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.on_output: Optional[Callable[[dict[str, Any]], None]] = None
        self.answers: dict[int, dict[str, Any]] = {}
        self.last_id = 0
        self.writing = threading.Lock()
        self.news = threading.Condition()
        self.has_reader = False

    def send(self, method: str, **params: Any) -> int:
        """Returns the ID of the request. An underscore in a limit's name stands for a hyphen."""
        assert self.server.stdin
        params = {key if key.endswith("_base64") else key.replace("_", "-"): value
                  for key, value in params.items()}
        with self.writing:
            self.last_id += 1
            request = {"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}
            self.server.stdin.write(json.dumps(request).encode() + b"\n")
            self.server.stdin.flush()
            return self.last_id

    def read_message(self) -> None:
        assert self.server.stdout
        line = self.server.stdout.readline()
        if not line:
            raise EOFError("fortify serve has ended")
        message = json.loads(line)
        if "id" in message:
            self.answers[message["id"]] = message
        elif self.on_output:
            self.on_output(message["params"])

    def wait(self, request: int) -> dict[str, Any]:
        """The result of that request. One of the threads that wait reads for all."""
        while True:
            with self.news:
                self.news.wait_for(lambda: request in self.answers or not self.has_reader)
                if request in self.answers:
                    answer = self.answers.pop(request)
                    break
                self.has_reader = True
            try:
                self.read_message()
            finally:
                with self.news:
                    self.has_reader = False
                    self.news.notify_all()
        if "error" in answer:
            raise Failure(answer["error"])
        result: dict[str, Any] = answer["result"]
        return result

    def call(self, method: str, **params: Any) -> dict[str, Any]:
        return self.wait(self.send(method, **params))

    def __enter__(self) -> "Fortify":
        return self

    def __exit__(self, *exception: Any) -> None:
        """Ends every sandbox."""
        self.server.communicate()
