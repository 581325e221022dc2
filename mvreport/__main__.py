import sys

from mvreport.cli import program

sys.exit(program())
