(distance) => {
  setTimeout(() => history.go(distance), 50);
  return true;
};
