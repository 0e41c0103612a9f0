import signal

pytest_plugins = ["tests.gl"]

# A shell's background jobs inherit an ignored Ctrl-C, and would pass that on to the programs that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
