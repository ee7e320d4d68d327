#!/usr/bin/env python
from muster.cli import main

if __name__ == "__main__":
    main()
