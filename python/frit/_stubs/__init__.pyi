# The stubs of the functions in frit, by topic. These modules do not exist at run time.
