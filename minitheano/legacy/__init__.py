"""What old programs need: `minitheano run`, `import theano`, and Theano's queries on graphs."""
