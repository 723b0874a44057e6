"""A loopback LangSmith with one project. Its rules are those in the SDK's source."""

import typing
import uuid
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

from langsmith.types.run_select_field import RunSelectField

from tests.support.stand_in import HttpError, StandIn

PROJECT = "support"
PROJECT_ID = "ff49940b-c310-565a-9b19-b3332fd5ce11"
QUERY_FIELDS = {"project_ids", "selects", "page_size", "cursor", "ids", "min_start_time", "max_start_time"}


class LangSmithStandIn(StandIn):
    """`script` sees each runs query, and may fail it."""

    def __init__(self, page_size=3):
        super().__init__()
        self.page_size = page_size
        self.runs, self.feedback = [], []
        self.served = []  # the ids of the runs and feedback that were sent

    @property
    def environment(self):
        return {"LANGSMITH_API_KEY": self.key, "LANGSMITH_ENDPOINT": self.url}

    def add_run(self, thread, question, answer, *, ago):
        """A trace of one model call. With no answer, it has not ended."""
        run_id, start = str(uuid.UUID(int=len(self.runs) + 1)), datetime.now(UTC) - ago
        run = {
            "id": run_id,
            "trace_id": run_id,
            "name": "ChatOpenAI",
            "run_type": "LLM",
            "status": "PENDING",
            "project_id": PROJECT_ID,
            "thread_id": thread,
            "metadata": {"thread_id": thread},
            "parent_run_ids": [],
            "dotted_order": f"{start:%Y%m%dT%H%M%S%f}Z{run_id}",
            "start_time": start.isoformat(),
            "inputs": {"messages": [{"role": "user", "content": question}]},
        }
        self.runs.append(run)
        return self.finish(run, answer) if answer else run

    def finish(self, run, answer):
        outputs = {"choices": [{"message": {"role": "assistant", "content": answer}}]}
        run.update(status="SUCCESS", end_time=run["start_time"], outputs=outputs)
        return run

    def add_feedback(self, run, score, *, ago=timedelta(seconds=1)):
        made = (datetime.now(UTC) - ago).isoformat()
        ids = {"id": str(uuid.uuid4()), "run_id": run["id"], "trace_id": run["id"], "session_id": PROJECT_ID}
        self.feedback.append(
            {**ids, "key": "thumbs", "score": score, "created_at": made, "modified_at": made}
        )

    def respond(self, method, path, headers, content):
        self._query = parse_qs(urlsplit(path).query)
        return super().respond(method, path, headers, content)

    def route(self, method, path, headers, body):
        match method, path:
            case "GET", "/info":
                return {"version": "0.18.0"}
            case "GET", "/sessions":
                project = {"id": PROJECT_ID, "tenant_id": PROJECT_ID, "reference_dataset_id": None}
                made = (datetime.now(UTC) - timedelta(days=600)).isoformat()
                return [project | {"start_time": made}] if self._query["name"] == [PROJECT] else []
            case "POST", "/api/v2/runs/query":
                self.scripted(body, lambda _: None)
                return self._runs(body)
            case "GET", "/feedback":
                return self._feedback({name: values[0] for name, values in self._query.items()})
        raise HttpError(404, "Not found")

    def error_body(self, error):
        return {"detail": error.message}

    def _runs(self, query):
        end = _time(query.get("max_start_time")) or datetime.now(UTC)
        start = _time(query.get("min_start_time")) or end - timedelta(days=1)
        selects = query.get("selects", ["ID"])
        if query.keys() - QUERY_FIELDS or query.get("project_ids") != [PROJECT_ID]:
            self.reject(400, "unknown field or project")
        if not set(selects) <= set(typing.get_args(RunSelectField)) or not 1 <= query["page_size"] <= 1000:
            self.reject(400, "bad selects or page_size")
        if not timedelta() < end - start <= timedelta(days=401):
            self.reject(400, "the window can span at most 401 days")
        found = [run for run in self.runs if start <= _time(run["start_time"]) < end]
        found = [run for run in found if run["id"] in query.get("ids", [run["id"]])]
        found.sort(key=lambda run: _time(run["start_time"]), reverse=True)
        after = int(query.get("cursor", 0)) + self.page_size
        page = found[after - self.page_size : after]
        self.served += [run["id"] for run in page]
        return {
            "items": [
                {name: value for name, value in run.items() if name.upper() in selects} for run in page
            ],
            "next_cursor": str(after) if after < len(found) else None,
        }

    def _feedback(self, query):
        if query.get("session") != PROJECT_ID or int(query["limit"]) > 100:
            self.reject(422, "bad session or limit")
        start, end = _time(query["min_created_at"]), _time(query["max_created_at"])
        found = [entry for entry in self.feedback if start <= _time(entry["created_at"]) <= end]
        page = found[int(query["offset"]) :][: int(query["limit"])]
        self.served += [entry["id"] for entry in page]
        return page


def _time(text):
    return text and datetime.fromisoformat(text)
