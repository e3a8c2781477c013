"""Write the merged canon in the formats of other tools.

`sync` keeps the files that agents load in step with the canon, and names the module of each target.
`okf` writes the playbook as a bundle, on request.
"""
