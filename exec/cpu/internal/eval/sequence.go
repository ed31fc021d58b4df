package eval

func draw(c *call) {
	err := c.source.Func.Draw(c.outInts())
	if err == nil {
		return
	}
	for row := range c.rows {
		c.fail(row, "")
	}
	c.sites[c.site-1].err = err
}
