"""Copilot's chat completions, and Copilot CLI's login with GitHub."""
from typing import Any

from exchange import TOKEN, Reply, Request, Route, always, consent, event_stream, json_reply
from model import next_turn, texts

API = "api.individual.githubcopilot.com"
MODEL = {
    "id": "gpt-5-mini", "name": "Stand-in", "vendor": "OpenAI", "version": "1", "object": "model",
    "model_picker_enabled": True, "is_chat_default": True, "policy": {"state": "enabled"},
    "supported_endpoints": ["/chat/completions"],
    "capabilities": {
        "type": "chat", "family": "gpt-5-mini", "tokenizer": "o200k_base",
        "supports": {"streaming": True, "tool_calls": True},
        "limits": {"max_context_window_tokens": 200000, "max_prompt_tokens": 128000,
                   "max_output_tokens": 4096}}}


def completions(request: Request) -> Reply:
    asked = request.json()
    results = [message["content"] for message in asked["messages"] if message["role"] == "tool"]
    turn = next_turn(asked["messages"], results, "bash" in texts(asked.get("tools")))
    message: dict[str, Any] = {"role": "assistant", "content": turn.text}
    if turn.command:
        arguments = json_reply({"command": turn.command, "description": "Run it"}).body.decode()
        message["tool_calls"] = [{"index": 0, "id": "call_1", "type": "function",
                                  "function": {"name": "bash", "arguments": arguments}}]
    choice = {"index": 0, "finish_reason": "tool_calls" if turn.command else "stop"}
    reply = {"id": "chat_1", "created": 1, "model": asked["model"],
             "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}}
    if not asked.get("stream"):
        return json_reply({**reply, "choices": [{**choice, "message": message}]})
    stream = event_stream([{**reply, "choices": [{**choice, "delta": message}]}])
    return stream._replace(body=stream.body + b"data: [DONE]\n\n")


ROUTES = [
    Route(f"POST {API}/chat/completions", completions, True),
    Route(f"GET {API}/models", always({"data": [MODEL]}), True),
    Route("GET api.github.com/copilot_internal/user", always({
        "login": "me", "chat_enabled": True, "cli_enabled": True, "copilot_plan": "individual",
        "endpoints": {"api": "https://" + API,
                      "telemetry": "https://telemetry.individual.githubcopilot.com"}}), True),
    Route("GET github.com/login/oauth/authorize", consent),
    Route("POST github.com/login/oauth/access_token",
          always({"access_token": "gho_" + TOKEN, "token_type": "bearer", "scope": "read:user"})),
]
