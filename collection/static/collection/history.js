// Back and Reload then fetch the worker's current page, instead of offering to send the last form again.
history.replaceState(null, "");
