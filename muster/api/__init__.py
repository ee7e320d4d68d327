"""The REST API at /api/. `root` mounts `routes`, `recruit.api.router` and `collection.api.router`.

Conventions for a route:

- It calls a service, which checks the role. `request: keys.KeyRequest` types `request.auth`, the key's
  `Actor`. Rows are found through `request.auth.workspace`, so another workspace's are 404.
- Its path is a plural noun from the vocabulary, with no trailing slash: `/pools/{int:pool_id}/posts`.
- Its function's name is the operation's id, so it is unique in the API: `list_pools`. Its docstring and its
  router's tag are shown at /api/docs.
- A list has `response=list[Row]` and `@paginate`, and returns an ordered queryset or a
  `parsing.Detailed`.
- A JSON body is a `schemas.Input`, or for a PATCH a `schemas.Changes`. Schemas' names are unique in the API.
- Creating answers `Status(201, ...)`, queueing `Status(202, job)` as `routes.jobs.JobOut`, and deleting
  `Status(204, None)`.
- It declares no errors. `MusterError` (400, with its field), `PermissionDenied` (403), `Http404` and invalid
  input (422) all become an `errors.Problem`, which `root` adds to every operation in the schema.
- NUL is refused before it is called. A number too large for the database is a 422, but bounds on a schema's
  fields give a better message.
- A worker's route has `auth=None` and its token right after `/answer/` or `/join/`, which logs hide.
"""
