"""Registers: classes, the timetable, marks, and who is on site."""
