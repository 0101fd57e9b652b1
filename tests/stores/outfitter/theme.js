const byId = id => document.getElementById(id);

document.addEventListener('click', event => {
    const button = event.target.closest('[data-dismiss]');
    if (!button) return;
    if (button.dataset.dismiss) document.cookie = `${button.dataset.dismiss}=1; path=/`;
    button.closest('.nf-overlay, .nf-bar').hidden = true;
});

for (const popup of document.querySelectorAll('[data-delay]')) {
    setTimeout(() => { popup.hidden = false; }, popup.dataset.delay);
}

document.querySelector('form[data-ajax]')?.addEventListener('submit', async event => {
    if (event.submitter?.hasAttribute('formaction')) return;
    event.preventDefault();
    let answer = {error: 'Something went wrong. Please try again.'};
    try {
        answer = await (await fetch(event.target.action, {method: 'POST', body: new FormData(event.target)})).json();
    } catch {
        // The general message stands.
    }
    byId('nf-add-error').textContent = answer.error ?? '';
    if (answer.error) return;
    byId('nf-count').textContent = answer.count;
    byId('nf-sum').textContent = answer.sum;
    byId('nf-added').hidden = false;
});

const lookup = byId('nf-lookup');
if (lookup) {
    let timer;
    const suggest = async postcode => {
        try {
            const {addresses} = await (await fetch(lookup.dataset.source + encodeURIComponent(postcode))).json();
            lookup.replaceChildren('Suggestions: ', ...addresses.map(({line, town}) => Object.assign(document.createElement('button'), {
                type: 'button',
                textContent: `${line}, ${town}`,
                onclick() { byId('nf-street').value = line; byId('nf-city').value = town; },
            })));
        } catch {
            lookup.textContent = 'Please type your address.';
        }
    };
    byId('nf-postcode').addEventListener('input', ({target: {value}}) => {
        clearTimeout(timer);
        if (value.length < 5) return;
        if (lookup.dataset.debounce) timer = setTimeout(suggest, lookup.dataset.debounce, value);
        else suggest(value);
    });
}

const card = byId('nf-card-element');
if (card) {
    addEventListener('message', ({source, data}) => {
        if (source === card.querySelector('iframe')?.contentWindow) byId('nf-card-token').value = data.cardToken;
    });
    byId('nf-methods').addEventListener('change', ({target}) => { card.hidden = target.value !== 'card'; });
}
