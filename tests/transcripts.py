"""Small transcripts and exports in each vendor's format. A message is (speaker, text) or (speaker, text, time)."""

import json
import zipfile

STARTED = "2026-03-04T12:00:00Z"
TALK = [
    ("user", "Which queue should carry the refund emails?"),
    ("assistant", "Use RabbitMQ for the refund emails, because the kiosk already runs a broker."),
]


def _timed(messages):
    return [(*message, STARTED)[:3] for message in messages]


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def claude(folder, messages=TALK, session="one", cwd="/code/ferry"):
    records = [
        {"type": role, "uuid": f"{session}-{number}", "sessionId": session, "cwd": cwd, "timestamp": time}
        | {"message": {"role": role, "content": content}}
        for number, (role, content, time) in enumerate(_timed(messages))
    ]
    return write_lines(folder / f"{session}.jsonl", records)


def codex(folder, messages=TALK):
    records = [{"type": "session_meta", "timestamp": STARTED, "payload": {"id": "one", "cwd": "/code/ferry"}}]
    for role, text, time in _timed(messages):
        item = {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}
        event = {"type": "user_message" if role == "user" else "agent_message", "message": text}
        records += [{"type": "response_item", "timestamp": time, "payload": item}]
        records += [{"type": "event_msg", "timestamp": time, "payload": event}]
    return write_lines(folder / "rollout-one.jsonl", records)


def gemini(folder, messages=TALK):
    records = [
        {"id": str(number), "type": "user" if role == "user" else "gemini", "timestamp": time, "content": text}
        for number, (role, text, time) in enumerate(_timed(messages))
    ]
    header = {"sessionId": "one", "projectHash": "0", "startTime": STARTED}
    return write_lines(folder / "chats/session-one.jsonl", [header, *records])


def _export(path, conversations):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("conversations.json", json.dumps(conversations))
    return path


def chatgpt(folder, messages=TALK, title="Queues"):
    nodes = {
        str(number): {"parent": str(number - 1), "message": {"author": {"role": role}, "content": {"parts": [text]}}}
        for number, (role, text, _) in enumerate(_timed(messages))
    }
    chat = {"id": "one", "title": title, "create_time": 1772625600, "current_node": str(len(nodes) - 1)}
    return _export(folder / "chatgpt.zip", [chat | {"mapping": nodes}])


def claude_ai(folder, messages=TALK):
    listed = [
        {"sender": "human" if role == "user" else role, "text": text, "created_at": time}
        for role, text, time in _timed(messages)
    ]
    return _export(folder / "claude.zip", [{"uuid": "one", "name": "Queues", "chat_messages": listed}])


def copilot(folder, messages=TALK):
    records = [{"type": "session.start", "data": {"sessionId": "one", "context": {"cwd": "/code/ferry"}}}]
    records += [
        {"type": f"{role}.message", "timestamp": time, "data": {"content": text}}
        for role, text, time in _timed(messages)
    ]
    return write_lines(folder / "one/events.jsonl", records)


def cursor(folder, messages=TALK):
    forms = {
        "user": "<timestamp>Wednesday, Mar 4, 2026, 1:00 PM (UTC+1)</timestamp>\n<user_query>\n%s\n</user_query>",
        "assistant": "%s\n\n[REDACTED]",
    }
    records = [
        {"role": role, "message": {"content": [{"type": "text", "text": forms[role] % text}]}}
        for role, text in messages
    ]
    return write_lines(folder / "one/one.jsonl", records)
