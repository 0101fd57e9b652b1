linkToHost();
