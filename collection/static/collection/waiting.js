// Saves a waiting worker from pressing the button. A hidden tab stays quiet, so it does not count as active.
setInterval(() => document.hidden || document.getElementById("again").submit(), 6000);
