const one = selector => document.querySelector(selector);

one('#add-to-cart-or-refresh')?.addEventListener('submit', async event => {
    event.preventDefault();
    const answer = await (await fetch('/panier', {method: 'POST', body: new FormData(event.target)})).json();
    one('#product-availability').textContent = answer.error ?? '';
    if (answer.error) return;
    one('.blockcart').innerHTML = answer.preview;
    document.body.insertAdjacentHTML('beforeend', answer.modal);
});

document.addEventListener('click', ({target}) => {
    if (target.dataset.dismiss) one('#blockcart-modal').remove();
});

// The order button stands outside the form, and is disabled until a method and the terms are ticked.
const payment = one('#payment-form');
if (payment) {
    const button = one('#payment-confirmation button');
    payment.addEventListener('change', () => { button.disabled = !payment.checkValidity(); });
    button.addEventListener('click', () => payment.submit());
}
