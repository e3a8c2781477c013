"""Talk to the forge: the git host that holds pull requests.

protocol         the operations that every forge offers
hosts            the dictionary of forges. A new host is one file, a line there and a value of pr.forge
github           GitHub, through the gh command
remote_url       the host and repository that a remote's URL names
github_actions   annotations and the job summary, for a run in GitHub Actions
"""
