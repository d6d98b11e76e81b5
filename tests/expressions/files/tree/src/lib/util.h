src / lib / util.h
