linkToHost()?.("end", facts.message);
