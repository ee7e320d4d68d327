"""Fetch posts from live networks.

    with outbound.session(contact) as http:
        for page in mastodon.fetch(http, "mastodon.social", ["birds"], max_posts=5000, wait=wait):
            store(page.records, page.cursor)

`mastodon.fetch` and `bluesky.fetch` yield a `Page` for each request. To resume after a failure, call
again with the same arguments and the last cursor stored. A cursor is plain JSON and holds no
credential. `page.posts` counts the posts yielded so far; one that two feeds share comes, and counts,
twice. Rate limits are waited out through `wait(seconds)`, which may raise to cancel. Any other failure
is a MusterError that is fit to show.

`direct_posts` sends invitations on Mastodon.
"""
