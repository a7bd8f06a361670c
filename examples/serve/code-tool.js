#!/usr/bin/env node
// An agent's code tool. It reads the model's calls, one JSON object on each line, and prints what
// the model should be told of each. Its arguments are options of fortify's, such as -p pypi.
//
//   {"tool": "write", "path": "a.py", "text": "print(6 * 7)"}
//   {"tool": "shell", "command": "python3 a.py"}
"use strict";
const { createInterface } = require("node:readline");
const { Fortify, outputOf } = require("./fortify-client.js");

const fortify = new Fortify(process.argv.slice(2));
const checkpoints = [];
let session;

const tools = {
  // What one command has written, or left running, is there for the next.
  async shell({ command, seconds = 60 }) {
    const result = await fortify.call(
      "run",
      { session, command: ["sh", "-c", `exec 2>&1\n${command}`], "output-size": "64K" },
      { signal: AbortSignal.timeout(seconds * 1000) },
    );
    const notes = result.denied.map(({ subject }) => `[the sandbox refused ${subject}]\n`);
    if (result.reason !== "exit") notes.push(`[ended: ${result.reason}]\n`);
    else if (result.code !== 0) notes.push(`[exit status ${result.code}]\n`);
    return outputOf(result, "stdout").toString() + notes.join("");
  },

  async write({ path, text }) {
    await fortify.call("put", { session, path, data: Buffer.from(text).toString("base64") });
    return "written";
  },

  async read({ path }) {
    return Buffer.from((await fortify.call("get", { session, path })).data, "base64").toString();
  },

  // Before a risky step: keeps a copy of the files.
  async checkpoint() {
    checkpoints.push((await fortify.call("fork", { session })).session);
    return "kept";
  },

  async restore() {
    if (checkpoints.length === 0) return "there is no checkpoint";
    await fortify.call("close", { session });
    session = checkpoints.pop();
    return "restored";
  },
};

async function main() {
  ({ session } = await fortify.call("open"));
  for await (const line of createInterface({ input: process.stdin })) {
    try {
      const call = JSON.parse(line);
      if (!Object.hasOwn(tools, call.tool)) throw new Error(`there is no tool ${call.tool}`);
      console.log(JSON.stringify({ result: await tools[call.tool](call) }));
    } catch (error) {
      console.log(JSON.stringify({ error: error.message }));
    }
  }
}

main()
  .catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  })
  .finally(() => fortify.close());
