"""The agents' memory: agents/memory.sqlite.

episodes.py is for programs that start, watch and steer episodes, journal.py for the process that
runs one, and memory.py for what outlives them. models.py has what all three read and write.
"""
