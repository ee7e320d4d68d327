"""A form takes effect once, however often a double click or a reload sends it.

`{% csrf_token %}` gives each rendering of a form a random id, and so does `{% submission_id %}` on pages that
have no cookies. The middleware lets the first request with that id and content through to the view, and
answers repeats with the same response. Views need to do nothing.
"""
