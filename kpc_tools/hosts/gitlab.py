"""GitLab CI, on gitlab.com or a self-managed host."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from kpc_tools.hosts.api import Api
from kpc_tools.hosts.job import Comment, NowhereToPostError, Run, first_set, number, variable

_ACCESS_HINT = (
    "set the masked CI variable KPC_GITLAB_TOKEN to a project access token with the api scope"
)


class MergeRequest:
    def __init__(self, api: Api, project: str, iid: int) -> None:
        self._api = api
        self._path = f"projects/{quote(project, safe='')}/merge_requests/{iid}"

    def head_commit(self) -> str:
        return str(self._api.call("GET", self._path)["sha"])

    def comments(self) -> Iterator[Comment]:
        # Oldest first, so that a note which arrives meanwhile shifts no page.
        for note in self._api.items(f"{self._path}/notes", sort="asc", order_by="created_at"):
            yield Comment(note["id"], str(note["author"]["id"]), note["body"] or "")

    def token_owner(self) -> str:
        return str(self._api.call("GET", "user")["id"])

    def add_comment(self, body: str) -> None:
        self._api.call("POST", f"{self._path}/notes", {"body": body})

    def edit_comment(self, comment: Comment, body: str) -> None:
        self._api.call("PUT", f"{self._path}/notes/{comment.id}", {"body": body})


class GitLabJob:
    summary_file: Path | None = None

    def __init__(self) -> None:
        checkout = variable("CI_COMMIT_SHA")
        # Only pipelines that check out a trial merge name the source commit separately.
        commit = first_set("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or checkout
        self.run = Run(number("CI_PIPELINE_ID"), first_set("CI_JOB_URL"), commit, checkout)

    def pull_request(self) -> MergeRequest:
        iid = number("CI_MERGE_REQUEST_IID")
        if not iid:
            raise NowhereToPostError("this pipeline is not for a merge request")
        token = first_set("KPC_GITLAB_TOKEN", "GITLAB_TOKEN")
        if not token:
            raise NowhereToPostError(f"there is no token; {_ACCESS_HINT}")
        api = Api(variable("CI_API_V4_URL"), {"PRIVATE-TOKEN": token}, _ACCESS_HINT)
        # A fork's pipeline has the fork as CI_PROJECT_ID.
        project = first_set("CI_MERGE_REQUEST_PROJECT_ID") or variable("CI_PROJECT_ID")
        return MergeRequest(api, project, iid)
