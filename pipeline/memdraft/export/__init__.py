"""Write the merged canon in the formats of other tools.

`sync` keeps the files that agents load in step with the canon, with one module for each target.
`okf` writes the playbook as a bundle, on request.
"""
