# A blank program
