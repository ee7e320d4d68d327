import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connection


def at_once(function, arguments):
    """Call the function with each argument, in threads that start together, and return the results."""
    start = threading.Barrier(len(arguments))

    def call(argument):
        start.wait()
        try:
            return function(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as threads:
        return list(threads.map(call, arguments))
