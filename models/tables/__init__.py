"""From a table as people save it to a model that labels new rows. This needs pandas.

A table passes through these modules in turn:

    grid      the file's text, split into cells
    header    where the table starts, and whether its first row names the columns
    layout    the named columns, without titles, comments and footers
    column    one column's cells as numbers or as categories
    choice    which columns are the label and the features
    features  a feature's cells as inputs of the model
    loader    the three data sets
    model     the saved model, and its predictions

All of them use `settings`, what a user may say, and `cells`, what the text of one cell can be.
`report` prints what was found. `arrays` is a short way through for tables with known columns.
"""
