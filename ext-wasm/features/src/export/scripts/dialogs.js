(answers) => {
  window.alert = () => void answers.shift();
  window.confirm = () => answers.shift()?.accept ?? false;
  window.prompt = (_message, suggestion = '') => {
    const { accept, value } = answers.shift() ?? {};
    return accept ? (value ?? suggestion) : null;
  };
  return true;
};
