// A client of `fortify serve`.
"use strict";
const { spawn } = require("node:child_process");
const { createInterface } = require("node:readline");

// The bytes of "stdout" or "stderr" in a result, or in a piece of output.
function outputOf(result, key) {
  const encoded = result[`${key}_base64`];
  return encoded ? Buffer.from(encoded, "base64") : Buffer.from(result[key] ?? "");
}

class Fortify {
  #server;
  #waiting = new Map();
  #lastId = 0;
  #failure;

  constructor(options = [], program = "fortify") {
    this.#server = spawn(program, ["serve", ...options], { stdio: ["pipe", "pipe", "inherit"] });
    this.#server.on("error", (error) => this.#fail(error));
    this.#server.on("close", () => this.#fail(new Error("fortify serve has ended")));
    this.#server.stdin.on("error", () => {});
    createInterface({ input: this.#server.stdout }).on("line", (line) => this.#hear(JSON.parse(line)));
  }

  #fail(error) {
    this.#failure ??= error;
    for (const call of this.#waiting.values()) call.reject(this.#failure);
    this.#waiting.clear();
  }

  #hear({ id, params, result, error }) {
    if (params) return this.#waiting.get(params.id)?.onOutput?.(params);
    const call = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (error) call?.reject(Object.assign(new Error(error.message), error.data));
    else call?.resolve(result);
  }

  // An AbortSignal cancels a run. With onOutput, its output comes in pieces.
  call(method, params = {}, { signal, onOutput } = {}) {
    if (this.#failure) return Promise.reject(this.#failure);
    const id = ++this.#lastId;
    const cancel = () => this.call("cancel", { id }).catch(() => {});
    if (onOutput) params = { ...params, stream: true };
    this.#server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject, onOutput }))
      .finally(() => signal?.removeEventListener("abort", cancel));
  }

  // Ends every sandbox.
  close() {
    this.#server.stdin.end();
  }
}

module.exports = { Fortify, outputOf };
