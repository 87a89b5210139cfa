#!/usr/bin/env python
from annotations.site.command import main

if __name__ == "__main__":
    main()
