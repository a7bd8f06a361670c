"""The Messages API, and Claude Code's login."""
from typing import Any

from exchange import TOKEN, Reply, Request, Route, always, consent, event_stream, json_reply
from model import next_turn

ACCOUNT = {"uuid": "1", "email_address": "tester@good.test", "email": "tester@good.test"}
ORGANIZATION = {"uuid": "2", "name": "Test", "organization_type": "claude_max"}


def messages(request: Request) -> Reply:
    asked = request.json()
    results = [block["content"] for message in asked["messages"] for block in message["content"]
               if isinstance(block, dict) and block["type"] == "tool_result"]
    shells = [tool["name"] for tool in asked.get("tools", []) if tool["name"] in ("Bash", "bash")]
    turn = next_turn(asked["messages"], results, bool(shells))
    block: dict[str, Any] = {"type": "text", "text": turn.text}
    start: dict[str, Any] = {**block, "text": ""}
    delta = {"type": "text_delta", "text": turn.text}
    if turn.command:
        block = {"type": "tool_use", "id": "toolu_1", "name": shells[0],
                 "input": {"command": turn.command}}
        start = {**block, "input": {}}
        delta = {"type": "input_json_delta",
                 "partial_json": json_reply(block["input"]).body.decode()}
    usage = {"input_tokens": 1, "output_tokens": 1}
    stop = {"stop_reason": "tool_use" if turn.command else "end_turn"}
    message = {"id": f"msg_{len(asked['messages'])}", "type": "message", "role": "assistant",
               "model": asked["model"], "content": [], "usage": usage}
    if not asked.get("stream"):
        return json_reply({**message, **stop, "content": [block]})
    return event_stream([
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": start},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"}])


ROUTES = [
    Route("POST api.anthropic.com/v1/messages", messages, True),
    Route("(GET|HEAD) (api.anthropic.com/api|platform.claude.com/v1/oauth)/hello", always({})),
    Route("GET (claude.com/cai|claude.ai|platform.claude.com)/oauth/authorize", consent),
    Route("POST platform.claude.com/v1/oauth/token", always({
        "access_token": "sk-ant-oat01-" + TOKEN, "refresh_token": "refresh", "expires_in": 86400,
        "scope": "user:profile user:inference", "account": ACCOUNT, "organization": ORGANIZATION})),
    Route("GET api.anthropic.com/api/oauth/profile",
          always({"account": ACCOUNT, "organization": ORGANIZATION}), True),
    Route("GET api.anthropic.com/api/oauth/claude_cli/roles", always({}), True),
]
