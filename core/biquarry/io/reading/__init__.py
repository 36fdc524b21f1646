"""Reading matrices, and the sample sheets, gene tables and gene sets that go with them.

A reader plugin returns a Table or a Matrix (`files`). A Table's columns are given roles (`roles`,
`frame_roles`) and parsed into a Matrix (`matrix`). `assemble` joins the other files to it and
returns the Dataset.
"""
