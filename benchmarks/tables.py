"""Print results as reStructuredText, which reads well in a terminal and goes into the manual as it is."""


def print_table(title, header, rows):
    grid = [[str(cell) or ".." for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    rule = ["=" * width for width in widths]
    print(f".. table:: {title}\n")
    for row in [rule, grid[0], rule, *grid[1:], rule]:
        print("   " + "  ".join(map(str.ljust, row, widths)).rstrip())
    print(flush=True)
