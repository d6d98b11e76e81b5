src / lib / util.c
