"""Many seeds of several methods. It is not named `compare`, which is the function `mctui.compare`."""
